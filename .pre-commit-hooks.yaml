- id: oxflow-scrub
  name: Look for secrets (oxflow)
  description: Fails when a file holds a secret, by oxflow's rules and the team's own patterns.
  entry: oxflow-hooks scrub --check
  language: python

- id: oxflow-check
  name: Check the wiki's records
  description: Fails when a docs repo has an error, such as a secret in a record.
  entry: oxflow-wiki check
  language: python
  pass_filenames: false
