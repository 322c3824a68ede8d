"""The logic of a docs repo's GitHub workflow, kept out of its YAML so that it can be tested."""
