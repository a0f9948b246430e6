from support.hub import hub  # noqa: F401
from support.s3 import bucket  # noqa: F401
