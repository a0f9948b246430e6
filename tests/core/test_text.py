import pytest

from zooaudit.core.text import to_text

PLACES = ["{}", "model,value,unit\n{},1,s\n", '{{"a":[1,2],"b":"{}"}}', "-- title: {}\nSELECT 1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_taken_for_another_encoding(encoding):
    words = ["", "μs", "µs", "→", "модель", "™", "│ a │", "✓", "ÉCLAIR", "人脸检测", "🚀é", "a\0\1"]
    texts = [place.format(word) * times for word in words for place in PLACES for times in (1, 200)]
    assert [to_text(text.encode(encoding)).text for text in texts] == texts


@pytest.mark.parametrize("text", ["café,250,µs", "Größe = 3", "net,25,°C", "resnet,1.2 ± 0.1,ms", "résumé-net"])
def test_windows_1252_is_read(text):
    assert to_text(text.encode("cp1252")) == (text, "cp1252")


@pytest.mark.parametrize(
    ("word", "encoding"), [("人脸检测", "gbk"), ("がぞうぶんるい", "shift_jis"), ("модель", "cp1251")]
)
def test_other_encodings_are_refused(word, encoding):
    assert to_text(f"{word},10,ms\n".encode(encoding)) is None
