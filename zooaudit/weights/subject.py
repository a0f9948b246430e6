"""What the warehouse keeps of weights."""

from zooaudit.store.subject import Subject
from zooaudit.weights.rows import Checkpoint, Metadata, Tensor

SUBJECT = Subject(
    "weights", "checkpoint", {Tensor: "tensor_rows", Checkpoint: "checkpoint_rows", Metadata: "metadata_rows"}
)
