"""One tiny invented classifier, as an ncnn text graph, an ncnn binary graph and a pnnx graph."""

import struct

TEXT = """\
7767517
8 9
Input                image  0 1 pixels 0=16 1=12 2=3
Convolution          stem   1 1 pixels a 0=6 1=3 3=2 4=1 5=1 6=162 9=3 -23310=2,0.000000e+00,6.000000e+00
Split                fork   1 2 a left right
ConvolutionDepthWise mix    1 1 left b 0=6 1=3 4=1 6=54 7=6 9=2 -23310=1,1.000000e-01
BinaryOp             add    2 1 b right c 0=0
Pooling              mean   1 1 c d 0=1 4=1
InnerProduct         scores 1 1 d e 0=5 1=1 2=30
Softmax              chance 1 1 e result
"""

PNNX = """\
7767517
6 5
pnnx.Input image 0 1 0 #0=(2,3,12,16)f32
nn.Conv2d stem 1 1 0 1 bias=True dilation=(1,1) groups=1 kernel_size=(3,3) padding=(1,1) stride=(2,2) \
@bias=(6)f32 @weight=(6,3,3,3)f32 $input=0 #0=(2,3,12,16)f32 #1=(2,6,6,8)f32
F.adaptive_avg_pool2d mean 1 1 1 2 output_size=(1,1) #1=(2,6,6,8)f32 #2=(2,6,1,1)f32
torch.flatten flat 1 1 2 3 end_dim=-1 start_dim=1 #2=(2,6,1,1)f32 #3=(2,6)f32
nn.Linear scores 1 1 3 4 bias=True in_features=6 out_features=5 @bias=(5)f32 @weight=(5,6)f32 #3=(2,6)f32 #4=(2,5)f32
pnnx.Output result 1 0 4 #4=(2,5)f32
"""


def words(*values):
    return b"".join(struct.pack("<f" if isinstance(value, float) else "<i", value) for value in values)


def layer(index, inputs, outputs, *parameters):
    return words(index, len(inputs), len(outputs), *inputs, *outputs, *parameters, -233)


BINARY = b"".join(
    [
        words(7767517, 8, 9),
        layer(16, [], [0], 0, 16, 1, 12, 2, 3),
        layer(6, [0], [1], 0, 6, 1, 3, 3, 2, 4, 1, 5, 1, 6, 162, 9, 3, -23310, 2, 0.0, 6.0),
        layer(33, [1], [2, 3]),
        layer(42, [2], [4], 0, 6, 1, 3, 4, 1, 6, 54, 7, 6, 9, 2, -23310, 1, 0.1),
        layer(40, [4, 3], [5], 0, 0),
        layer(21, [5], [6], 0, 1, 4, 1),
        layer(15, [6], [7], 0, 5, 1, 1, 2, 30),
        layer(32, [7], [8]),
    ]
)

# Float32 throughout: a tag before each of the three weight blobs, and none before the two biases.
WEIGHTS = bytes(4 * (1 + 162 + 6 + 1 + 54 + 1 + 30 + 5))

SAMPLES = {
    "ncnn-param": {"tiny.param": TEXT.encode(), "tiny.bin": WEIGHTS},
    "ncnn-param-bin": {"tiny.param.bin": BINARY, "tiny.bin": WEIGHTS},
    "pnnx-param": {"tiny.pnnx.param": PNNX.encode()},
}
