-- Prose may hold one of these signs. Program code has several, close together.
-- camelCase is not one: Xhosa, Zulu and Irish put prefixes before a capital.
create macro code_sign() as
concat_ws(
    '|',
    '[A-Za-z_\])>]\([\w"''()\[{*&$!-]',  -- a call
    '\w\[[\w"'':\]-]',  -- an index
    '[A-Za-z0-9]_+[A-Za-z0-9]|\b__?[a-z]',  -- snake_case
    '[A-Za-z_)\]]{2}\.[a-z_]{2}',  -- an attribute
    '[=!<>+*/|&:-]=|=>|->|::|&&|\|\||\+\+|\s=\s|\w=[\w"''\[({$-]',  -- an operator
    '[{}]|[)\]][;:,]\s*$|\$[A-Za-z_({]',
    '["'']\s*:\s*["''\[{0-9tfn]',  -- a key and its value
    '(?:^|\s)--?[a-z]|(?:^|\s)[.~]?/\w+/|\\[A-Za-z]{2}',  -- an option, a path, TeX
    '</?[A-Za-z]+[ >]|\[\[|\]\]',
    '[a-z]:\s*[\w#.%-]+;',  -- a style
    '^\s*(?:def|class|if|elif|for|while|with|return|raise|assert|except|yield|del|var|let'
    || '|const|function|public|private|static|void|int|func|fn|sudo|echo)\s'
);

-- Statements that are made of words, and so have too few signs.
create macro code_statement() as
concat_ws(
    '|',
    '^\s*(?:from [\w.]+ import [\w*, ()]+|import [\w.]+(?: as \w+|(?:, [\w.]+)+)?;?)\s*$',
    '^\s*#\s*(?:include\s*[<"]|(?:define|ifn?def) [A-Z_]|!/)',
    '^\s*(?:SELECT\s.+\sFROM|INSERT INTO|UPDATE \w+ SET|DELETE FROM|(?:CREATE|DROP) TABLE)\s',
    '^\s*(?:raise [A-Z]\w+|except [A-Z(].*:|(?:class|def) [\w(), .]+:|return [a-z_]\w*;)$',
    '^\s*(?:(?:el)?if .+ (?:is|is not) None|for \w+(?:, \w+)* in \S+):$',
    '^\s*[A-Za-z_][\w.]*(?:, [\w.]+)* [+*|-]?= \S+$',
    '^\s*[A-Za-z_][\w.]*\((?:[\w.]+(?:, [\w.]+)+)?\);?$'
);
