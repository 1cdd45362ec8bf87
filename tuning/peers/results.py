"""What a run measures."""

from dataclasses import dataclass, field

BASELINE = "CLBlast"


@dataclass
class Row:
    name: str
    problem: str
    op: str
    type: str
    input_bytes: int
    bytes: int  # input plus output
    scratch_share: float  # of the input's size as f32
    peers: list[str] = field(default_factory=list)  # those that ran the layer
    # By "clpool", a peer's name or BASELINE. Times are also by "copy", "sum" and "empty".
    forms: dict[str, str] = field(default_factory=dict)
    us: dict[str, float] = field(default_factory=dict)
    differences: list[str] = field(default_factory=list)

    def gbps(self, who: str = "clpool") -> float:
        return 1e-3 * self.bytes / self.us[who]

    @property
    def streaming_gbps(self) -> float:
        return max(self.gbps("copy"), self.gbps("sum"))

    @property
    def share(self) -> float:
        return self.gbps() / self.streaming_gbps

    @property
    def fastest_peer(self) -> str | None:
        return min(self.peers, key=self.us.__getitem__, default=None)

    @property
    def ratio(self) -> float | None:
        """Above 1 where clpool is the faster."""
        return self.us[self.fastest_peer] / self.us["clpool"] if self.fastest_peer else None


@dataclass
class Growth:
    kind: str  # "window" or "batch"
    name: str
    problems: list[str]  # the smaller, then the larger
    us: list[float]
    scratch_shares: list[float]  # of the input's size as f32

    @property
    def factor(self) -> float:
        return self.us[1] / self.us[0]
