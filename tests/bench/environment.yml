# The peers, at the versions that docs/speed.md was measured with.
name: hypo-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - libblas=*=*openblas
  - numpy=2.5
  - scipy=1.18
  - scikit-learn=1.9
  - scikit-learn-intelex=2025.11
  - polars=1.44
  - pytorch=2.10=cpu_generic*
  - jax=0.10
  - jaxlib=0.10=cpu*
  - numba=0.68
