from support.s3 import bucket  # noqa: F401
