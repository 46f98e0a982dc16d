# Add to .gitlab-ci.yml, and copy gate.sh to ci/gate.sh. Set the variable STRESSPRIM_IMAGE to an image that has git,
# your toolchain and stressprim, and replace `mine` with the CMake target of your plugin or Google Benchmark program.
# For a program, leave out the job `contention`.
gate:
  image: $STRESSPRIM_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    # A merged-results pipeline checks out the merge with the target's tip, which is then the base. Without the
    # `exit`, older runners turn every failing code into 1.
    - ci/gate.sh "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" mine $MODE --threshold 5% || exit $?
  allow_failure:
    exit_codes: 4 # inconclusive shows as a warning
  artifacts:
    when: always
    expose_as: Performance gate
    paths:
      - gate-results/
    reports:
      junit: gate-results/*.xml

# Simulated, so no noise of the runner reaches it.
contention:
  extends: gate
  variables:
    MODE: --contention
  artifacts:
    expose_as: Contention gate
