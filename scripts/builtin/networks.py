"""The built-in teacher's two networks, with PP-OCR's inputs and outputs."""

from torch import Tensor, nn
from torch.nn.functional import interpolate

Size = int | tuple[int, int]


def conv(inputs: int, outputs: int, kernel: Size = 3, stride: Size = 1, pad: Size = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, pad, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        change: Tensor = self[0](input)
        return input + change


class Detector(nn.Module):
    """A feature pyramid. Gives kernel logits (batch, 1, height, width)."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            [
                nn.Sequential(conv(3, 16, stride=2), conv(16, 32, stride=2), conv(32, 32)),
                nn.Sequential(conv(32, 64, stride=2), Residual(conv(64, 64))),
                nn.Sequential(conv(64, 96, stride=2), Residual(conv(96, 96))),
                nn.Sequential(conv(96, 128, stride=2), Residual(conv(128, 128))),
            ]
        )
        self.narrow = nn.ModuleList(
            conv(a, b, 1, pad=0) for a, b in ((128, 96), (96, 64), (64, 32))
        )
        self.merge = nn.ModuleList(conv(width, width) for width in (96, 64, 32))
        output = nn.ConvTranspose2d(32, 1, 4, 4)
        assert output.bias is not None
        nn.init.constant_(output.bias, -3)  # nearly every pixel is background
        self.output = output

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for stage in self.stages:
            skips.append(x := stage(x))
        for narrow, merge, skip in zip(self.narrow, self.merge, skips[-2::-1], strict=True):
            x = merge(interpolate(narrow(x), scale_factor=2.0) + skip)
        logits: Tensor = self.output(x)
        return logits


class Reader(nn.Module):
    """Convolutions over a strip 48 px high. Gives CTC logits (batch, steps, classes)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(3, 32, 5, 3),
            conv(32, 64, stride=2),
            Residual(conv(64, 64)),
            conv(64, 128, stride=(2, 1)),
            conv(128, 160, (4, 1), pad=0),
            *(Residual(conv(160, 160, (1, 3), pad=(0, 1))) for _ in range(3)),
            nn.Conv2d(160, classes, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.layers(x)
        return logits.flatten(2).transpose(1, 2)
