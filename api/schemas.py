"""What the JSON API takes and gives, beyond the views of a download."""

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

from pipeline.lifecycle.owning import Outcome
from pipeline.lifecycle.states import Group, State
from pipeline.views import DownloadView

MAX_ID = 2**63 - 1
MAX_PAGE = 500


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt key must not pass for a default


class SubmitRequest(_Request):
    source: str = Field(description="Pasted text with magnet links, or a bare hash")
    context: str | None = Field(default=None, description="A note, such as the tracker's title")


class Result(BaseModel):
    outcome: Outcome
    download: DownloadView


class Rejection(BaseModel):
    reason: str


class SubmitReply(BaseModel):
    results: list[Result]
    rejected: list[Rejection]


class ListQuery(BaseModel):
    group: Group | None = None
    state: State | None = None
    q: str = Field(default="", max_length=500, description="Words of a name or a hash")
    limit: int = Field(default=50, ge=1, le=MAX_PAGE)
    cursor: int | None = Field(default=None, ge=1, le=MAX_ID, description="An earlier `next`")


class DownloadList(BaseModel):
    items: list[DownloadView]
    next: str | None = None


class ApproveRequest(_Request):
    revision: StrictInt | None = Field(default=None, description="Refuse any other plan")


class RemoveRequest(_Request):
    torrent: StrictBool = Field(default=False, description="Delete it from qBittorrent")
    data: StrictBool = Field(default=False, description="With `torrent`: what it downloaded too")
    library: StrictBool = Field(default=False, description="Delete its files from the library")


class ReconcileRequest(_Request):
    confirm: StrictBool = Field(default=False, description="Accept the loss in an incident")


class IncidentView(BaseModel):
    kind: str
    text: str
    confirmed: bool


class ReconcileReply(BaseModel):
    incidents: list[IncidentView] = Field(description="Those open when the pass was asked for")


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    rejected: list[Rejection] | None = None
