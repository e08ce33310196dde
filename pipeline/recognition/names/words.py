"""The vocabulary of release names: the words that are not part of a title."""

import re

# `\b` will not do: `_` separates words here, and Chinese runs into Latin with no space.
_WORD = "0-9a-zA-ZÀ-ÖØ-öø-ɏЀ-ӿ"
START = f"(?<![{_WORD}])"
END = f"(?![{_WORD}])"
GAP = r"[ ._]"
YEAR = r"(?:189\d|19\d\d|20[0-3]\d)"
CJK = "ᄀ-ᇿ⺀-鿿가-힯豈-﫿ｦ-ﾟ"

HAS_CYRILLIC = re.compile("[Ѐ-ӿ]")
HAS_LATIN = re.compile("[a-zA-ZÀ-ÖØ-öø-ɏ]")
HAS_CJK = re.compile(f"[{CJK}]")

_VIDEO = "mkv|mp4|avi|m4v|mov|wmv|mpe?g|m2ts|ts|webm|flv|ogm|ogv|divx|rmvb|rm|vob|iso|3gp|mk3d|strm"
_OTHER = "srt|ass|ssa|sub|idx|sup|vtt|mka|ac3|eac3|dts|aac|flac|mp3|nfo|torrent|nzb|rar|zip|7z|txt"
_SUBTITLES = r"(?:\.(?-i:[a-z]{2}|eng|rus|forced|sdh)){1,2}\.(?:srt|ass|vtt)"
EXTENSION = re.compile(rf"(?:{_SUBTITLES}|\.(?:{_VIDEO}|{_OTHER})| (?:mkv|mp4|avi)){{1,3}}$", re.I)

# Words that no title has, so the title ends at the first of them.
TAG = re.compile(
    START
    + r"""(?:
    (?:bd|hd|uhd|bluray|m)?(?:\d{3,4}|[1-7][\dO]{2,3})[piрp](?:\d\d)? | \d{3,4}\ ?[x×х*]\ ?\d{3,4}p?
    | (?:720|1080|2160)(?=[ .](?:blu|b[dr]rip|web|hdtv|[hx]26))
    | [48]k | uhd | fhd | ultra[ .]?hd | full[ .]?hd | hdr(?:10)?\+? | sdr | dovi | dolby[ .]vision
    | (?:bd|br|hd|dvd|web|tv|sat|vhs|dvb|cam|ts|hdtv|pdtv|iptv|dl|dm|ld|uhd|vod|ppv|ds|dth|bluray
        |web[ .-]?dl|hddvd)[ ._-]?(?:rip|mux|remux|scr|ripmux)
    | blu[ .-]?ray\w{0,4} | bd(?:mv|\d{1,2})? | remux | hd[ .-]?dvd | dvd[r\d]? | dvdivx
    | web[ ._-]?(?:dl|hd|cap|uhd) | web(?=[ ._-]+(?:[hx][ .]?26|hevc|aac|av1))
    | (?:hd|pd|sd|uhd|ahd|ip)tv\w{0,4} | dsr | dvb | vhs | hd-?(?:cam|ts|tc) | telesync | telecine
    | laserdisc | digitalrip | (?-i:PROPER) | screener
    | workprint | r5 | hdlight | mhd | amzn | dsnp | hmax | atvp | netflixu?hd
    | ituneshd | [hx][ .]?26[3-6] | hevc\d{0,2} | avc(?:hd)? | av1 | xvid | divx | vc-?1 | vp[79]
    | mpe?g-?[24] | (?:8|10|12)[ .-]?bits? | hi10p? | mkv | mp4 | (?-i:avi|AVI)
    | aac(?:\d|x\d)? | e?-?ac-?3d? | dts(?:-?hd|ma|es)? | dd[p+]?[ .]?[257][ .]?[01] | ddp | truehd
    | opus[ .]?[257][ .][01] | flac | l?pcm | mp3 | [257]\.[01]ch | \d{2,3}\ ?fps
    | \d{1,4}(?:\.\d)?[ .]?(?:[mg]b|[mk]bps)
    | vost(?:fr|a)? | truefrench | subfrench | vf[fqi2] | fastsub | (?:swe|nl|heb|ger|e|m)subs?
    | multi[ .-]?subs? | dual[ .-]?[aá]udio | hardsubs? | softsubs? | subtitulado | legendado
    | dublado | lektor | napisy | ntsc | secam | repack\d? | rerip | readnfo | (?:nfo|dir|proof)fix
    | h-?sbs | half[ .-](?:sbs|ou) | cd\ ?\d(?:of\d)? | \d\ ?cds? | yify | rarbg
    )"""
    + END
    # These few are plain even when run together with their neighbours.
    + r"| (?<!\d)(?:480|576|720|1080|2160)p | (?-i:x26[45]|DVDRip|BDRip|HDTV|BluRay|XviD)",
    re.I | re.X,
)

_LANGUAGES = """
    french german english italian spanish russian japanese korean chinese dutch swedish danish
    norwegian finnish polish turkish hindi tamil telugu portuguese flemish nordic hungarian
    swissgerman castellano latino
""".split()  # noqa: SIM905

# Labels that may close a title, in any letter case, and that few titles end with.
_LABEL = r"""
    (?:the[ .])?(?:director'?s?|extended|theatrical|final|ultimate|special|collector'?s?|limited
        |deluxe|criterion|(?:\d\d(?:th|[ .]year)[ .])?anniversary
        |international|alternative|unrated|uncut|imax
        |remastered|despecialized|diamond|platinum|gold|definitive|signature|premium|restored
        |uncensored|assembly|special[ .]collector'?s?|ultimate[ .]collector'?s?)
        [ .](?:cut|edition|version|collection)
    | [eé]dition[ .](?:collector|sp[eé]ciale)
    | versione?[ .](?:longue|int[eé]grale|extendida|estesa)
    | kinofassung | langfassung | multi-?lang | subita | mini-?s[eé]rie | s[eé]rie[ .]compl[eè]t[ae]
    | todas[ .][al]a?s[ .]temporadas | \d\dth[ .]anniversary
    | (?:with[ .])?(?:eng(?:lish)?|arabic|french|spanish)[ .]sub(?:s|bed|titles)?
    | (?:[aá]udio|espa[nñ]ol)[ .](?:latino|castellano|espa[nñ]ol) | fr | vo[ .]?st
    | (?:dis[ck]|диск)[ .]?\d | (?<=[ ])[57]\.1
    | (?:ultimate|special|limited)[ .]\w{1,12}[ .]edition | despecialized | director'?s(?<!ors)
    | extended | unrated | uncut | uncensored | remastered | theatrical | imax | criterion
    | open[ .]matte | dubbed | subbed | multi | subs | dub | eng | rus | ukr | jpn
    | fan[ .]edit | [2-4]in1 | (?:real[ .])?proper | ultimate[ .]extended | colorized | restored
    | (?:the[ .])?complete(?:[ .](?:series|collection|saga|box[ .]?set))? | complet[ao]
    | (?:l')?int[eé]grale? | mini-?series | box[ .]?set
    | (?:\d{1,2}[ .])?(?:movie|film)s?[ .]collection
    | all[ .]seasons | full[ .]series | tv[ .]series | pt-br | vol(?:ume)?[ .]?\d{1,2}[-&]\d{1,2}
    | полный | все[ .](?:сезоны|серии)
"""
# These are everyday words too ("The Good German"), so they count only in capitals.
_LOUD_LABEL = "|".join(
    [
        *(word.upper().replace("I", "[Ii]") for word in _LANGUAGES),
        "L[Ii]M[Ii]TED|[Ii]NTERNAL|FEST[Ii]VAL|CONVERT|REAL|DOCU|DOKU|DUAL|RETA[Ii]L|HYBR[Ii]D",
        "ITA|DC|WS|DL|HD|SD|HQ|HC|PAL|WEB|CAM|TS|STV|NF|VO|VF|PL|FR|MVO|DVO|AVO|OAR|PPV",
        "SCR|TC|SE|EE|XXX|OM|(?<=[A-Z][A-Z].)[LM]D|ML|CUSTOM|NEW.SOURCE",
    ]
)
LAST_LABEL = re.compile(rf"[ ._+,-](?:(?i:{_LABEL})|{_LOUD_LABEL})$", re.X)
PLAIN_LAST_LABEL = re.compile(rf"[ ._+,-](?:{_LABEL})$", re.I | re.X)
# Before a year or numbering these end a title: `The Bad Batch S01`.
LOOSE_LAST_LABEL = re.compile(
    r"(?i)[ ._+,-](?:batch|sample|sub)$| - [\w-]{1,30}\.(?:tv|com|org|net)$"
)
# Just before the tags, with no year to close the title, more words are labels.
LAST_BEFORE_TAGS = re.compile(
    rf"[ ._-](?:{'|'.join(_LANGUAGES)}|3d|limited|internal|collection|hd|ws|pal|dl|stv|retail|hq)$",
    re.I,
)
# German releases put the language before the year, but `The Quiet German` is a title.
GERMAN = re.compile(r"(?!(?:the|a)[ ._][^ ._]+[ ._]german$).+([ ._]german)", re.I)
ONLY_LABELS = re.compile(
    rf"(?:(?:{_LABEL}|{_LOUD_LABEL}|{'|'.join(_LANGUAGES)}|batch|sample|sub|tv|3d|v\d|audio)"
    r"(?:[ ._+,-]+|$)){1,6}",
    re.I | re.X,
)

SAYS_SERIES = re.compile(
    START
    + r"(?:(?:complete|full|tv|mini)[ ._-]?series|(?:complete|all)[ ._]seasons?"
    + rf"|batch(?![ .(]{{1,2}}{YEAR})"
    + r"|mini-?s[eé]rie|s[eé]rie[ ._]compl[eè]t[ae]|todas[ ._][al]a?s[ ._]temporadas"
    + r"|(?:мульт|теле|мини-)?сериал|все[ ._](?:сезоны|серии)"
    + r"|(?<=\()tv(?=\))|(?:тв|теле)-?(?:шоу|передача)|эфир(?= от)|т/с)"
    + END,
    re.I,
)
# A closing label in capitals, as in `Title - FRENCH`, shows a release.
SAYS_RELEASE = re.compile(rf"(?<=[a-z)])(?:[ ._-]{{1,3}}(?:{_LOUD_LABEL})){{1,3}}$")
DISC_SOURCE = re.compile(rf"{START}(?:blu-?ray|b[dr]rip|(?:bd)?remux|2160p){END}", re.I)
BROADCAST = re.compile(rf"{START}(?:[hps]dtv|dsr|dvb|(?:tv|sat)rip){END}", re.I)
CHECKSUM = re.compile(r"[\[(][0-9A-F]{8}[\])]")
# Habits of anime releases, whose episodes are counted through all seasons.
SAYS_ANIME = re.compile(rf"{CHECKSUM.pattern}|{START}(?:vostfr|fansub|raws?){END}", re.I)
