-- The documents that have been drawn or judged, among those of $source: `streamed`, or `labelled`.
-- uses: class_documents(), sliced_documents(), judged_documents()
with labelled as not materialized (from class_documents('classes')),

sliced as not materialized (from sliced_documents($source, $by, 'field_values'))

from judged_documents('sliced');
