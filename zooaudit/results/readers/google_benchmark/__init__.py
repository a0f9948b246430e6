"""Google Benchmark's JSON report, CSV and console output. A benchmark has the same series in all three."""

from zooaudit.results.readers.google_benchmark import printed, report

READERS = [report.READER, printed.CSV, printed.CONSOLE]
