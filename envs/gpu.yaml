channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - h5py=3.16.0
  - llvmlite=0.47.0
  - numba=0.65.1
  - numpy=2.4.6
  - orjson=3.11.8
  - pandas=3.0.6
  - platformdirs=4.13.0
  - python-isal=1.8.0
  - python-xxhash=3.6.0
  - scipy=1.18.1
  - statsmodels=0.14.6
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - pip=26.2.1
  - pip:
      - numba-cuda[cu13]==0.30.4
variables:
  CELWEAVE_ISOLATED: "1"
  PYTHONNOUSERSITE: "1"
