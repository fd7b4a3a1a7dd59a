format: jb-book
root: book/index
parts:
  - caption: Introduction
    chapters:
      - file: book/chapters/00-start-here
  - caption: "Part I: Markov properties"
    chapters:
      - glob: book/chapters/0[1-6]-*
  - caption: "Part II: Parametric models"
    chapters:
      - glob: book/chapters/0[7-9]-*
      - glob: book/chapters/10-*
  - caption: "Part III: Implicitization"
    chapters:
      - glob: book/chapters/1[1-3]-*
  - caption: "Part IV: Identifiability"
    chapters:
      - glob: book/chapters/1[4-6]-*
  - caption: Guides
    chapters:
      - file: book/guides/readers
      - file: book/guides/instructors
      - file: book/guides/speed
      - file: book/guides/sources
      - file: book/guides/contributing
