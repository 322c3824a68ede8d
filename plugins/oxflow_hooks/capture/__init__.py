"""Turns a chat into a recap, a mirror and an archived transcript.

`hooks` put jobs in `runtime.queue`, and a detached `worker` hands each to the `pipeline`: `scrubbing`, then `recap` and
`mirror`, then `holding` or `publishing`. `outcomes` stores each result, for `status` and the chat's next capture.
"""
