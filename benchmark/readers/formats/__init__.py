"""One module a format. The registry finds each by itself, and expects of it:

NAME                   what users call the format
ORDER                  optional, default 50; a lower one is asked first, as a special case must be
recognises(file)       whether the content is in this format. Quick, with no heavy imports at the top level
read(file, options)    yields `Reading`s or `TableReading`s lazily; raises `Refusal` with the place and the
                       cause (the registry adds the file's name)
"""
