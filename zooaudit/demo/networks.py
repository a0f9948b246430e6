"""Well-known image classifiers as lists of layers that belong to no framework."""

import math
from typing import NamedTuple


class Layer(NamedTuple):
    name: str
    kind: str
    """input, conv, max_pool, mean, add, concat, dropout, dense or softmax."""
    inputs: tuple["Layer", ...]
    channels: int
    size: int
    """Height and width of its output."""
    kernel: int = 1
    stride: int = 1
    pad: int = 0
    groups: int = 1
    norm: bool = False
    """A batch norm follows, in place of a bias."""
    relu: bool = False

    @property
    def weights(self) -> tuple[int, ...]:
        """The shape of a convolution's or dense layer's kernel."""
        taken = self.inputs[0].channels // self.groups
        return (self.channels, taken) if self.kind == "dense" else (self.channels, taken, self.kernel, self.kernel)

    @property
    def macs(self) -> int:
        return math.prod(self.weights) * self.size**2 if self.kind in ("conv", "dense") else 0

    @property
    def elements(self) -> int:
        return self.channels * self.size**2


class Network:
    """Each method appends a layer, which takes the one before unless told otherwise."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.layers = [Layer("data", "input", (), 3, 224)]

    @property
    def last(self) -> Layer:
        return self.layers[-1]

    def conv(
        self,
        name: str,
        channels: int,
        kernel: int,
        stride: int = 1,
        *,
        of: Layer | None = None,
        pad: int | None = None,
        groups: int = 1,
        norm: bool = True,
        relu: bool = True,
    ) -> Layer:
        of, pad = of or self.last, kernel // 2 if pad is None else pad
        size = (of.size + 2 * pad - kernel) // stride + 1
        return self._append(Layer(name, "conv", (of,), channels, size, kernel, stride, pad, groups, norm, relu))

    def max_pool(self, name: str, pad: int = 0) -> Layer:
        size = (self.last.size + 2 * pad - 3) // 2 + 1
        return self._append(Layer(name, "max_pool", (self.last,), self.last.channels, size, 3, 2, pad))

    def add(self, name: str, left: Layer, right: Layer) -> Layer:
        return self._append(Layer(name, "add", (left, right), left.channels, left.size, relu=True))

    def concat(self, name: str, left: Layer, right: Layer) -> Layer:
        return self._append(Layer(name, "concat", (left, right), left.channels + right.channels, left.size))

    def dropout(self) -> Layer:
        return self._append(Layer("dropout", "dropout", (self.last,), self.last.channels, self.last.size))

    def classify(self, dense: bool = True) -> "Network":
        self._append(Layer("mean", "mean", (self.last,), self.last.channels, 1))
        if dense:
            self._append(Layer("scores", "dense", (self.last,), 1000, 1))
        self._append(Layer("prob", "softmax", (self.last,), 1000, 1))
        return self

    def _append(self, layer: Layer) -> Layer:
        self.layers.append(layer)
        return layer


def mobilenet_v1() -> Network:
    """Howard et al. 2017, arXiv:1704.04861."""
    net = Network("mobilenet_v1")
    net.conv("stem", 32, 3, 2)
    blocks = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5, (1024, 2), (1024, 1)]
    for number, (channels, stride) in enumerate(blocks, 1):
        net.conv(f"block{number}_dw", net.last.channels, 3, stride, groups=net.last.channels)
        net.conv(f"block{number}_pw", channels, 1)
    return net.classify()


def resnet(name: str, depths: tuple[int, ...]) -> Network:
    """He et al. 2015, arXiv:1512.03385."""
    net = Network(name)
    net.conv("stem", 64, 7, 2)
    net.max_pool("pool", pad=1)
    for stage, depth in enumerate(depths):
        for number in range(depth):
            block, skip = f"stage{stage + 1}{chr(ord('a') + number)}", net.last
            channels, stride = 64 << stage, 2 if stage and not number else 1
            net.conv(f"{block}_conv1", channels, 3, stride)
            main = net.conv(f"{block}_conv2", channels, 3, relu=False)
            if stride > 1:
                skip = net.conv(f"{block}_skip", channels, 1, stride, of=skip, relu=False)
            net.add(f"{block}_add", main, skip)
    return net.classify()


def squeezenet() -> Network:
    """Version 1.1 of Iandola et al. 2016, arXiv:1602.07360."""
    net = Network("squeezenet")
    net.conv("stem", 64, 3, 2, pad=0, norm=False)
    for number, channels in enumerate((16, 16, 32, 32, 48, 48, 64, 64), 2):
        if number in (2, 4, 6):
            net.max_pool(f"pool{number - 1}")
        squeezed = net.conv(f"fire{number}_squeeze", channels, 1, norm=False)
        left, right = (net.conv(f"fire{number}_expand{k}", 4 * channels, k, of=squeezed, norm=False) for k in (1, 3))
        net.concat(f"fire{number}_concat", left, right)
    net.dropout()
    net.conv("scores", 1000, 1, norm=False)
    return net.classify(dense=False)


def all_networks() -> list[Network]:
    return [mobilenet_v1(), resnet("resnet18", (2, 2, 2, 2)), resnet("resnet34", (3, 4, 6, 3)), squeezenet()]
