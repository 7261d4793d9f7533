"""The networks that recognise speech: Silero VAD and Whisper."""

from facetracks.networks.downloads import NetworkFile

WHISPER_FOLDER = "whisper-base"
_SILERO = "https://raw.githubusercontent.com/snakers4/silero-vad"
_WHISPER_SOURCES = tuple(
    f"https://huggingface.co/openai/whisper-base/resolve/{revision}"
    for revision in ("e37978b90ca9030d5170a5c07aadb050351a65bb", "main")
)

SILERO = NetworkFile(
    "silero_vad_openvino_16k.onnx",
    "7776b81ad1b0350c15d7f1555943b9232eb53e9ca5d989c6d0cea9ebc8664d87",
    tuple(
        f"{_SILERO}/{revision}/src/silero_vad/data"
        for revision in ("806dcba3f0b5d95282d0889a074954a2f8c6397b", "master")
    ),
)
WHISPER_WEIGHTS = NetworkFile(
    f"{WHISPER_FOLDER}/model.safetensors",
    "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    _WHISPER_SOURCES,
)
WHISPER_TOKENS = NetworkFile(
    f"{WHISPER_FOLDER}/tokenizer.json",
    "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    _WHISPER_SOURCES,
)
WHISPER_CONFIG = NetworkFile(
    f"{WHISPER_FOLDER}/generation_config.json",
    "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
    _WHISPER_SOURCES,
)
RECOGNISER = (SILERO, WHISPER_CONFIG, WHISPER_TOKENS, WHISPER_WEIGHTS)  # The smallest first, to fail early.
