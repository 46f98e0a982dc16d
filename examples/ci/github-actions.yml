# Copy to .github/workflows/gate.yml, and gate.sh to ci/gate.sh. Set the repository variable STRESSPRIM_IMAGE to an
# image that has git, your toolchain and stressprim, and replace `mine` with your plugin's CMake target.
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
      - name: Publish the summary
        if: ${{ !cancelled() && hashFiles('gate-results/gate.md') != '' }}
        run: cat gate-results/gate.md >> "$GITHUB_STEP_SUMMARY"
      - name: Publish the report and the JUnit file
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gate-results
          path: gate-results/
