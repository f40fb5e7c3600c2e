# From this folder: conda env create -f environment.yml
# It adds Tesseract, for OCR, which pip cannot install.
name: workbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - tesseract
  - pip:
      - --editable .
