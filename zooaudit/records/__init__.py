"""The types that the layers share. A row type's fields are the columns of its table in `sql/tables/`."""

from zooaudit.core.rows import Field, Problem, Wrapper
from zooaudit.graphs.rows import Fault, Model, Op, OpWeights, Output, Workload
from zooaudit.operators.rows import Catalog, CatalogAttr, CatalogOp
from zooaudit.profiles.rows import Profile, ProfileOp
from zooaudit.results.rows import Measurement
from zooaudit.tuning.rows import Task, Tuning

TABLES: dict[type, str] = {
    Problem: "problem_rows",
    Field: "field_rows",
    Wrapper: "wrapper_rows",
    Tuning: "tuning_rows",
    Task: "task_rows",
    Model: "model_rows",
    Op: "op_rows",
    OpWeights: "op_weight_rows",
    Output: "output_rows",
    Fault: "fault_rows",
    Workload: "workload_rows",
    Profile: "profile_rows",
    ProfileOp: "profile_op_rows",
    Measurement: "measurement_rows",
    Catalog: "catalog_rows",
    CatalogOp: "catalog_op_rows",
    CatalogAttr: "catalog_attr_rows",
}
