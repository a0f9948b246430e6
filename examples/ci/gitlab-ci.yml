# Add to .gitlab-ci.yml. It takes the zoo to be the folder `models`.
# Set the CI variable ZOOAUDIT_PACKAGE to what `pip install` needs for your copy: a wheel or a git URL.
zooaudit:
  image: python:3.11
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - pip install "${ZOOAUDIT_PACKAGE:?set the variable ZOOAUDIT_PACKAGE}"
    # A merged results pipeline names the commit that it merged into. Any other starts where the branches part.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    # If the zoo is in Git LFS, also install git-lfs and run: git lfs fetch origin "$BASE"
    - zooaudit gate models --base "$BASE" --format junit > gate.xml
  artifacts:
    when: always
    reports:
      junit: gate.xml
