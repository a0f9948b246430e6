"""Users keep series ids in saved SQL, and a warehouse keeps accepted levels under them, so they never change."""

from samples import all_samples

PATTERNS = "patterns = ['by-path/{device}/{runtime}/{precision}/{model}.csv']"
CONFIG = "[aliases]\ndevice = { old-board = 'board' }"
TABLES = {
    "plain.csv": "model,device,runtime,metric,value,unit\nnet,old-board,ncnn,latency,4,ms\nnet,board,ncnn,top1,76,%\n",
    "batches.csv": "model,device,batch,metric,value,unit\nnet,gpu,8,throughput,400,fps\nnet,gpu,8,memory,512,MB\n",
    "by-path/phone/tflite/int8/yolo.csv": "metric,value,unit\nlatency,30,ms\n",
}
RELEASED = {
    "1206f0474319": "BM_conv/64 latency",
    "3ae9bf4a697d": "bench.py::test_infer[1] latency",
    "7da082eba006": "bench.py::test_infer[8] latency",
    "0d056ca86d21": "mlperf-summary/mlperf_log_summary.txt latency_p90",
    "5d8f0264f048": "net latency",
    "9197c27fa859": "net memory",
    "0fadc4f6f825": "net throughput",
    "64ce0dab0b58": "net top1",
    "11087753659e": "ort-profile/ort_run.json iteration_time",
    "f0c2b17d2571": "tinynet latency",
    "0442243bcf08": "widenet_int8 latency",
    "c1ee3b6f8eb4": "yolo latency",
}


def test_series_keep_the_ids_that_were_released(zoo):
    zoo.configure(CONFIG, source=PATTERNS)
    zoo.put_all(TABLES)
    for name in ("benchncnn", "google-benchmark", "mlperf-summary", "pytest-benchmark", "ort-profile"):
        zoo.put_all(all_samples()[name], f"{name}/")
    zoo.audit(mail=False, only=["file_damaged"])
    assert RELEASED.items() <= dict(zoo.rows("SELECT series_id, concat_ws(' ', model, metric) FROM series")).items()
