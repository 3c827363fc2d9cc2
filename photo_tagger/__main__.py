import multiprocessing

from photo_tagger.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a bundle starts its workers through this file
    main()
