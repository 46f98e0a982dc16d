# Add to .gitlab-ci.yml, and copy gate.sh to ci/gate.sh. Set the variable STRESSPRIM_IMAGE to an image that has git,
# your toolchain and stressprim, and replace `mine` with your plugin's CMake target.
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
    - ci/gate.sh "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" mine --threshold 5% || exit $?
  allow_failure:
    exit_codes: 4 # inconclusive shows as a warning
  artifacts:
    when: always
    expose_as: Performance gate
    paths:
      - gate-results/gate.md
      - gate-results/gate.json
    reports:
      junit: gate-results/gate.xml
