from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = (
    (HERE / "csdg_allennlp" / "__init__.py").read_text().split('__version__ = "')[1].split('"')[0]
)

COPIED_BY_INIT = {
    "csdg_allennlp._training_configs": "training_configs",
    "csdg_allennlp._fixtures": "fixtures",
    "csdg_allennlp._fixtures.tiny_transformer": "fixtures/tiny_transformer",
}
PLOT = ["matplotlib>=3.8"]
# What unmodified AllenNLP 2.10.1 needs. Its own pins no longer give a working install, so it is
# installed after these, with --no-deps.
TRAIN = [
    "torch>=2.11,<2.15",
    "torchvision",
    "transformers==4.43.4",  # 4.44 rejects an argument that AllenNLP passes
    "huggingface_hub>=0.36,<1",  # 1.0 removed HfFolder
    "cached-path>=1.8,<2",
    "fairscale==0.4.13",
    "jsonnet>=0.22",
    "onnx>=1.17",
    "sentencepiece>=0.2.3",  # builds a normaliser from a mapping
    "spacy>=3.8,<4",
    *"base58 dill h5py lmdb more-itertools nltk pytest sacremoses scikit-learn scipy".split(),
    *"tensorboardX termcolor traitlets".split(),
    *PLOT,
]

setup(
    name="csdg_allennlp",
    version=VERSION,
    description="Chinese semantic dependency graph parsing: an AllenNLP plugin and a CPU runtime",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=[*find_packages(include=["csdg_allennlp*"]), *COPIED_BY_INIT],
    package_dir={"csdg_allennlp": "csdg_allennlp", **COPIED_BY_INIT},
    package_data={
        **{package: ["*"] for package in COPIED_BY_INIT},
        "csdg_allennlp": ["py.typed"],
        "csdg_allennlp.apps.web": ["static/*"],
        "csdg_allennlp.runtime": ["default.csdg"],
    },
    install_requires=[
        "chardet>=7.8,<8",
        "loky>=3.5,<4",  # counts the cores within a container's quota
        "marisa-trie>=1.2,<2",
        "networkx>=3",
        "numpy>=1.26,<3",
        "onnxruntime>=1.20,<2",
        "opencc>=1.4,<2",
        "regex",
        "rich>=13",
        "tokenizers>=0.19.1,<1",  # 1.0 has another API
        "tqdm>=4.60",
    ],
    extras_require={
        "train": TRAIN,
        # For allennlp-models 2.10.1, which is installed with --no-deps too.
        "baselines": ["conllu", "datasets<4", "ftfy", "py-rouge", "setuptools<81", "word2number"],
        "plot": PLOT,
        "serve": ["fastapi>=0.115", "httptools", "uvicorn>=0.30"],
        "spacy": ["spacy>=3.8,<4"],
        "parquet": ["pyarrow>=15"],
        "excel": ["python-calamine>=0.12"],
        "dask": ["distributed>=2024.1"],
    },
    entry_points={
        "console_scripts": ["csdg = csdg_allennlp.apps.cli:main"],
        "spacy_factories": ["csdg = csdg_allennlp.apps._spacy:make_component"],
        "spacy_tokenizers": ["csdg.Tokenizer.v1 = csdg_allennlp.apps._spacy:make_tokenizer"],
    },
)
