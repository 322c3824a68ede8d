"""Invented secrets, put together at run time so that no scanner finds one in this repo."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{length}/{seed}").choices(alphabet, k=length))


def pem(kind="RSA PRIVATE KEY", lines=4):
    body = [noise(64, ALNUM + "+/", seed) for seed in range(lines)]
    return "\n".join([f"-----BEGIN {kind}-----", *body, noise(10) + "==", f"-----END {kind}-----"])


KEY = "sk-ant-api03-" + noise(93) + "AA"
TOKEN = "ghp_" + noise(36)
