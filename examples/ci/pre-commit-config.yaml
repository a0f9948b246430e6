# Add to .pre-commit-config.yaml. It takes the zoo to be the folder `models`, and zooaudit to be on the PATH.
repos:
  - repo: local
    hooks:
      - id: zooaudit
        name: zooaudit gate
        entry: zooaudit gate models --base HEAD
        language: system
        pass_filenames: false
        always_run: true # `files` would skip a commit that only deletes a model
