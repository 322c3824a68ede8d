"""The recap: `facts` come from the transcript, `touched_files` from git, and the `prose` from a digest of the chat."""
