format: jb-book
root: book/index
parts:
  - caption: Introduction
    chapters:
      - file: book/chapters/00-start-here
  - caption: "Part I: Markov properties"
    chapters:
      - file: book/chapters/01-conditional-independence
      - file: book/chapters/02-undirected-graphs
      - file: book/chapters/03-dag-factorization
  - caption: Guides
    chapters:
      - file: book/guides/readers
      - file: book/guides/instructors
      - file: book/guides/sources
      - file: book/guides/contributing
