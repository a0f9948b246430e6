"""ncnn's graphs, as text and in the binary form."""

from zooaudit.graphs.readers.ncnn import param, param_bin

READERS = (param.READER, param_bin.READER)
