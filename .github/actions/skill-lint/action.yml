name: skill-lint
description: Check that Agent Skills will install, open and run.
inputs:
  path:
    description: The skill or pack to check.
    default: .
  baseline:
    description: A file made by --write-baseline. Only findings that it lacks are reported.
    default: ""
  args:
    description: Options for skill-lint, separated by spaces.
    default: --strict
  hermes:
    description: The version of hermes-agent whose scanner is asked. Leave it empty to skip the scanner.
    default: 0.19.0
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install skill-lint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        HERMES: ${{ inputs.hermes }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/skill-lint"
        "$RUNNER_TEMP/skill-lint/bin/pip" install -q "$GITHUB_ACTION_PATH/../../.." ${HERMES:+"hermes-agent==$HERMES"}
    - name: Check the skills
      shell: bash
      env:
        SKILLS: ${{ inputs.path }}
        BASELINE: ${{ inputs.baseline }}
        OPTIONS: ${{ inputs.args }}
        HERMES: ${{ inputs.hermes }}
      run: |
        export PATH="$RUNNER_TEMP/skill-lint/bin:$PATH"
        read -ra options <<< "$OPTIONS"
        if [[ $HERMES ]]; then scan=--scan; else scan=--no-scan; fi
        skill-lint --format github "$scan" ${BASELINE:+--baseline "$BASELINE"} "${options[@]}" -- "$SKILLS"
