-- The sizes of the slices of $source: `streamed`, or `labelled`.
-- uses: class_documents(), sliced_documents(), slice_sizes()
with labelled as not materialized (from class_documents('classes')),

sliced as not materialized (from sliced_documents($source, $by, 'field_values'))

from slice_sizes('sliced', 'judged');
