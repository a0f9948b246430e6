"""ncnn's graphs, as text and in the binary form."""
