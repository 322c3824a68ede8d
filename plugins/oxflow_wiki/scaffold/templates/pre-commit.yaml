# Stops a secret before it is committed. Switch it on in each clone with `pre-commit install`.
repos:
  - repo: https://github.com/gitleaks/gitleaks
    rev: "v%gitleaks_version%"
    hooks:
      - id: gitleaks

  - repo: local
    hooks:
      # This one also knows the team's own patterns, from oxflow.toml.
      - id: oxflow-scrub
        name: Look for secrets (oxflow)
        entry: oxflow-hooks scrub --check
        language: python
        additional_dependencies: ["%requirement%"]
