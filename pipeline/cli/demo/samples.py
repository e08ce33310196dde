"""The demo's releases. The names are those of freely licensed works; the bytes are noise."""

from dataclasses import dataclass

_MIB = 2**20
_PACK = "Pioneer.One.S01.720p.WEB-DL.x264-DEMO"
_SINTEL = "Sintel.2010.BDRip.1080p"


@dataclass(frozen=True)
class Sample:
    note: str  # what a person would send along with the link
    files: dict[str, int]  # sizes by path


SAMPLES = (
    Sample("", {"Big.Buck.Bunny.2008.1080p.BluRay.x264-DEMO.mkv": 6 * _MIB}),
    Sample(
        "",
        {f"{_PACK}/Pioneer.One.S01E0{n}.720p.WEB-DL.x264-DEMO.mkv": 3 * _MIB for n in (1, 2, 3)}
        | {f"{_PACK}/Pioneer.One.S01E01.720p.WEB-DL.x264-DEMO.en.srt": 40_000}
        | {f"{_PACK}/release.nfo": 900},
    ),
    Sample(
        "Синтел / Sintel (Колин Леви / Colin Levy) [2010, Нидерланды, мультфильм, фэнтези, "
        "BDRip 1080p] Dub + MVO + Sub Rus",
        {
            f"{_SINTEL}/{_SINTEL}.mkv": 5 * _MIB,
            f"{_SINTEL}/RUS Sound/Дубляж/{_SINTEL}.mka": _MIB,
            f"{_SINTEL}/RUS Sound/DemoVoice/{_SINTEL}.mka": _MIB,
            f"{_SINTEL}/RUS Subs/{_SINTEL}.srt": 30_000,
        },
    ),
)
