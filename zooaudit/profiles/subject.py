"""What the warehouse keeps of profiles."""

from zooaudit.profiles.rows import Profile, ProfileOp
from zooaudit.store.subject import Subject

SUBJECT = Subject("profiles", "profile", {Profile: "profile_rows", ProfileOp: "profile_op_rows"})
