# Copy into .gitlab-ci.yml. It expects your benchmark's module in
# bench/, with rbbench as a git submodule: see rbbench's docs/guides/go.md.
rbbench:
  stage: test
  image: golang:1.26
  timeout: 30m
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # a shallow clone may have no base to build
    GIT_SUBMODULE_STRATEGY: normal
  script:
    # go run would turn every exit code into 1.
    - go build -C bench -o /tmp/bench .
    # The first is the target branch in a merged results pipeline. It is empty
    # in others, whose base is where the branch left its target.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - /tmp/bench gate --base-ref "$base" -o rbbench-out
  # Exit 3 is no verdict. The job runs once more (GitLab 16.11 or later), and
  # then shows as a warning.
  # Remove allow_failure to make it block the merge instead.
  retry:
    max: 1
    exit_codes: 3
  allow_failure:
    exit_codes: 3
  artifacts:
    when: always
    expire_in: 30 days
    paths:
      - rbbench-out/
    reports:
      junit: rbbench-out/junit.xml
