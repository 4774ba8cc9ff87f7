// Writes the manual page and the bash and zsh completions from `rondo --help`, so that they cannot fall behind it.
// Usage: node describe-command.mjs RONDO OUT_FOLDER
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const [rondo, out] = process.argv.slice(2);
const ask = (option) => execFileSync(rondo, [option], { encoding: 'utf8' }).trim();

/**
 * A paragraph of the help is a heading over rows of two columns, or else prose.
 * @param {string} paragraph
 */
function parse(paragraph) {
  // A long term has its second column on the next line.
  const [heading, ...lines] = paragraph.replace(/\n {8,}/g, '  ').split('\n');
  if (!heading.endsWith(':')) return { prose: paragraph, rows: [] };
  const rows = lines.map((line) => {
    const [term, about = ''] = line.trim().split(/ {2,}/);
    const [name, ...values] = term.split(' ');
    return { term, about, name, values };
  });
  return { heading: heading.slice(0, -1), rows };
}

const [summary, usage, ...sections] = ask('--help').split('\n\n').map(parse);
const commands = usage.rows.flatMap(({ values, about }) => {
  const name = values[0].match(/^\[?([a-z]+)/)?.[1];
  return name ? [{ name, about }] : [];
});
const options = [
  ...sections.flatMap((section) => section.rows),
  { name: '--help', values: [], about: 'list the commands and options' },
  { name: '--version', values: [], about: 'print the version' },
];
const HOSTS = 'node node10 browser';
const isFile = (value) => /^(FILE|OUT|DIR)/.test(value);

const roff = (text) => text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replace(/^[.']/gm, '\\&$&');
const roffRows = (rows) => rows.map(({ term, about }) => `.TP\n\\fB${roff(term)}\\fR\n${roff(about)}`).join('\n');
const roffSection = ({ heading, rows, prose }) =>
  prose ? `.PP\n${roff(prose)}` : `.SS ${roff(heading)}\n${roffRows(rows)}`;

const manual = `.TH RONDO 1 "" "${ask('--version')}"
.SH NAME
rondo \\- run JavaScript, and find every order that it can take
.SH SYNOPSIS
${roffRows(usage.rows)}
.SH DESCRIPTION
${roff(summary.prose)}
The loops are those of a browser, of Node and of Node 10.
.PP
A run is real unless it is simulated. A simulation has a virtual clock and in\\-memory I/O, and changes nothing outside.
A real run has its user's rights: rondo is not a sandbox.
.SH OPTIONS
${sections.map(roffSection).join('\n')}
.SH EXIT STATUS
\\fBrun\\fR and \\fBtrace\\fR exit as the program does. \\fBexplore\\fR exits 0 if no order failed, and 1 if one did.
rondo's own errors start with "rondo: " and exit 2.
.SH EXAMPLES
Look for an order in which a test fails, and run that order again:
.PP
.EX
rondo explore cache.test.js
rondo run \\-\\-replay TOKEN cache.test.js
.EE
.SH SEE ALSO
The header \\fIrondo.h\\fR explains how to embed it.
`;

const names = (list) => list.map(({ name }) => name);
const takesText = options.filter(({ name, values }) => values.length > 0 && !isFile(values[0]) && name !== '--host');

const bash = `# Completion for rondo. Where it offers nothing, bash offers files.
_rondo() {
  local word=\${COMP_WORDS[COMP_CWORD]} choices=
  case \${COMP_WORDS[COMP_CWORD - 1]} in
    --host) choices='${HOSTS}' ;;
    ${names(takesText).join('|')}) compopt +o default 2>/dev/null ;;
    *) [[ $word == -* ]] && choices='${names(options).join(' ')}' ;;
  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$choices" -- "$word"
    ((COMP_CWORD == 1)) && compgen -W '${names(commands).join(' ')}' -f -- "$word"
  )
}
complete -o default -o filenames -F _rondo rondo
`;

const zshText = (text) => text.replace(/[[\]:]/g, '\\$&').replaceAll("'", "'\\''");
/** @param {{ name: string, values: string[], about: string }} option */
function zshOption({ name, values, about }) {
  const action = (value) => (name === '--host' ? `(${HOSTS})` : isFile(value) ? '_files' : ' ');
  return `'*${name}[${zshText(about)}]${values.map((value) => `:${value}:${action(value)}`).join('')}'`;
}

const zsh = `#compdef rondo
local -a commands=(${commands.map(({ name, about }) => `'${name}:${zshText(about)}'`).join(' ')})
(( CURRENT == 2 )) && _describe command commands
_arguments \\
${options.map((option) => `  ${zshOption(option)} \\`).join('\n')}
  '*:file:_files'
`;

fs.mkdirSync(out, { recursive: true });
for (const [name, text] of Object.entries({ 'rondo.1': manual, 'rondo.bash': bash, _rondo: zsh })) {
  fs.writeFileSync(path.join(out, name), text);
}
