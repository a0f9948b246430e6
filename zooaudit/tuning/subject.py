"""What the warehouse keeps of tuning logs."""

from zooaudit.store.subject import Subject
from zooaudit.tuning.rows import Task, Tuning

SUBJECT = Subject("tuning", "tuning", {Tuning: "tuning_rows", Task: "task_rows"})
