"""The suffixes of video files, which are episodes and may hold subtitles."""

_NAMES = (
    "mkv mk3d webm mp4 m4v f4v mov qt 3gp 3g2 avi divx xvid wmv asf flv ogv ogm rm rmvb nsv viv nut y4m dv mxf gxf "
    "mpg mpeg mpe m1v m2v m2p vob vro evo ts m2t m2ts mts tp trp tod rec pva vdr ty nuv wtv dvr-ms h264 h265 hevc vc1"
)
VIDEO_SUFFIXES = {f".{name}" for name in _NAMES.split()}
