# Copy to .github/workflows/gate.yml, and gate.sh to ci/gate.sh. Set the repository variable STRESSPRIM_IMAGE to an
# image that has git, your toolchain and stressprim, and replace `mine` with the CMake target of your plugin or
# Google Benchmark program. For a program, leave out the step Contention.
name: Performance gate
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: ${{ vars.STRESSPRIM_IMAGE }}
    steps:
      # This checks out the pull request merged into its target, so the first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          submodules: recursive
      - name: Trust the checkout, which another user owns inside a container
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Gate
        run: ci/gate.sh HEAD^1 mine --threshold 5%
      # Simulated, so no noise of the runner reaches it.
      - name: Contention
        if: ${{ !cancelled() }}
        run: ci/gate.sh HEAD^1 mine --contention --threshold 5%
      - name: Publish the summary
        if: ${{ !cancelled() && hashFiles('gate-results/*.md') != '' }}
        run: cat gate-results/*.md >> "$GITHUB_STEP_SUMMARY"
      - name: Publish the report and the JUnit file
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gate-results
          path: gate-results/
