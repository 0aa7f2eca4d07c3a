import { Command, Option } from 'commander';
import { VERSION } from '../engines/package.js';
import { type ExitStatus, write } from './output.js';
import { collect, withNetworkFlags, withToolkitFlags } from './toolkit-flags.js';

type Handler = (...args: never[]) => Promise<ExitStatus>;

/** A command's code is imported only when it is the one that runs. */
function running(load: () => Promise<Handler>): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load())(...(args as never[]));
  };
}

export function createProgram(): Command {
  const program = new Command('toolrig')
    .description('Tools for LLM agents: declared in YAML, served over MCP.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: write })
    .showHelpAfterError('Options come after the command. Add --help for usage.');

  withToolkitFlags(program.command('serve'))
    .description('serve MCP on stdio, or over HTTP at /mcp; reloads when the config changes')
    .option('--http <[host:]port>', 'serve Streamable HTTP (default host: 127.0.0.1)')
    .addOption(
      new Option('--log <format>', '`json` writes a line for each call and warning to stderr')
        .choices(['text', 'json'])
        .default('text')
        .env('TOOLRIG_LOG'),
    )
    .option('--no-auth', 'take HTTP requests without a token (loopback only)')
    .option('--public-host <name>', 'a host name under which clients reach this server (repeatable)', collect)
    .option('--user <name>', 'whose state the calls use (default: the OS user)')
    .option('--session <id>', 'on stdio, go on with this session (default: a new one)')
    .action(running(async () => (await import('./commands/serve.js')).serve));

  withToolkitFlags(program.command('call <tool> [key=value...]'))
    .description('call one tool')
    .showHelpAfterError("A tool's own arguments are given as key=value. Add --help for usage.")
    .option('--args <json>', 'the arguments as a JSON object, or - to read them from stdin')
    .option('--json', 'print the whole result')
    .option('--out <file>', 'save the chart, table, map or card as .png, .svg, .html, .csv or .txt')
    .option('--user <name>', 'whose state the call uses (default: the OS user)')
    .option('--session <id>', 'the session', 'cli')
    .option('--scope <scope>', 'a scope that the caller has, for `access.tools` (repeatable)', collect)
    .action(running(async () => (await import('./commands/call.js')).call));

  const withAgentFlags = (command: Command): Command =>
    withToolkitFlags(command)
      .option('--user <name>', 'whose state and conversations the agent uses (default: the OS user)')
      .option(
        '--session <id>',
        'the session, whose conversation goes on (default: a new conversation in the session cli)',
      )
      .option(
        '--resume [id]',
        "go on with a saved conversation (default: the session's, or for run the one that waits)",
      );

  withAgentFlags(program.command('run [prompt...]'))
    .description('have the built-in agent work on a prompt, or on stdin if that is -')
    .option('--json', 'print the whole result')
    .action(running(async () => (await import('./commands/run.js')).run));

  withAgentFlags(program.command('chat'))
    .description('talk with the built-in agent')
    .action(running(async () => (await import('./commands/chat.js')).chat));

  program
    .command('resident', { hidden: true })
    .action(running(async () => (await import('./resident/server.js')).resident));

  withToolkitFlags(program.command('list'))
    .description('list the tools')
    .option('--json', 'print the schemas, and what did not load')
    .action(running(async () => (await import('./commands/list.js')).list));

  withToolkitFlags(program.command('check'))
    .description('validate the config')
    .action(running(async () => (await import('./commands/check.js')).check));

  withToolkitFlags(program.command('doctor'))
    .description('check this machine, and say how to mend it')
    .action(running(async () => (await import('./commands/doctor.js')).doctor));

  withToolkitFlags(program.command('memory [action] [operands...]'))
    .description('see and change saved facts: list, remember KEY VALUE, forget KEY or wipe (default store: local)')
    .option('--user <name>', 'whose facts (default: the OS user)')
    .option('--json', 'with list: print JSON')
    .option('--description <text>', 'with remember: what the fact is')
    .option('--autocomplete <token>', 'with remember: its HTML autocomplete token')
    .option('--yes', 'with wipe: really delete everything')
    .action(running(async () => (await import('./commands/memory.js')).memory));

  withNetworkFlags(program.command('scrape <source> [folder]'))
    .description('build an archive from a site, a sitemap, a folder or a JSON-lines file; run it again to go on')
    .option('-o, --out <folder>', "the archive's folder")
    .option('--max-pages <count>', 'the most pages to fetch in this run', '1000')
    .option('--depth <links>', 'the most links to follow from the start page (default: no limit)')
    .option('--delay <seconds>', 'the pause between requests to one host, unless its robots.txt asks for more', '1')
    .option('--include <text>', 'fetch only addresses that hold this text (repeatable)', collect)
    .option('--exclude <text>', 'fetch no address that holds this text (repeatable)', collect)
    .option('--refresh', 'fetch again the pages that the archive already has')
    .option('--locale <tag>', "how to read a CSV file's ambiguous numbers and dates, such as de or en-US")
    .action(running(async () => (await import('./commands/scrape.js')).scrape));

  program
    .command('init [folder]')
    .description('write a starter agent')
    .action(running(async () => (await import('./commands/init.js')).init));

  program
    .command('install <client>')
    .description('add Toolrig to claude-code, claude-desktop, cursor, vscode or codex')
    .option('-c, --config <path>', 'the config that the client will be served (default: TOOLRIG_CONFIG)')
    .option('--name <name>', "the server's name in the client", 'toolrig')
    .option('--file <path>', "the client's config file, if it is not the usual one")
    .option('--force', 'replace a different entry of the same name')
    .option('--print', 'print the entry and change nothing')
    .action(running(async () => (await import('./commands/install.js')).install));

  program
    .command('approve [id]')
    .description('answer the approvals and questions that wait for a person')
    .option('--list', 'only list them')
    .option('--store <url>', 'where state is kept')
    .action(running(async () => (await import('./commands/approve.js')).approve));

  program
    .command('token <user>')
    .description('make a named API token, and print its line for `access.tokens`')
    .action(running(async () => (await import('./commands/token.js')).token));

  const store = program.command('store').description('work on the store');
  store
    .command('copy [source] [target]')
    .description('copy a store into another; with one URL, from the store in TOOLRIG_HOME')
    .option('--from <url>', 'the source')
    .option('--to <url>', 'the target')
    .option('--user <name>', "copy only this user's data")
    .action(running(async () => (await import('./commands/store.js')).copy));
  store
    .command('forget <replica>')
    .description('let other replicas start anew the database files of one that is gone for good')
    .option('--store <url>', 'the store that they share')
    .action(running(async () => (await import('./commands/store.js')).forget));

  withToolkitFlags(program.command('connect [service] [field=value...]'))
    .description('connect your account on a service; with no service, list them')
    .option('--user <name>', 'whose account it is (default: the OS user)')
    .option('--key', 'take a pasted or piped key, even where OAuth is set up')
    .option('--port <port>', 'the loopback port that the provider redirects to (default: 8751, if it is free)')
    .option('--no-open', 'print the address and open no browser')
    .option('--remove', 'delete the stored tokens')
    .action(running(async () => (await import('./commands/connect.js')).connect));

  const importing = program.command('import').description('write tool files from another format');
  importing
    .command('openapi <spec>')
    .description("write an OpenAPI document's operations as tools to edit")
    .option('-o, --out <path>', 'a .yaml file, or a folder that gets a file for each tool (default: stdout)')
    .option('--base-url <url>', "replaces the document's server")
    .option('--include <name>', 'only this tag or operation (repeatable)', collect)
    .option('--exclude <name>', 'not this tag or operation (repeatable)', collect)
    .option('--prefix <text>', "put before each tool's name")
    .option('--upload-dir <folder>', 'the folder whose files may be uploaded')
    .option('--force', 'replace files that exist')
    .action(running(async () => (await import('./commands/import.js')).importOpenApi));
  importing
    .command('curl [command...]')
    .description('write a curl command, given as text, in a file or on stdin, as a tool; its secrets become variables')
    .option('--out <path>', 'a .yaml file or a folder (default: stdout)')
    .option('--name <name>', "the tool's name (default: from the method and the path)")
    .option('--force', 'replace a file that exists')
    .allowUnknownOption()
    .action(running(async () => (await import('./commands/import.js')).importCurl));

  withToolkitFlags(program.command('test [tool...]'))
    .description("run the `tests` in tools' YAML against their recorded replies, offline")
    .option('--record', 'first make the real requests of reads that lack a reply, or of the tools named')
    .option('--record-writes', 'record tools that write as well')
    .option('--user <name>', 'whose connections a recording uses (default: the OS user)')
    .action(running(async () => (await import('./commands/test.js')).test));

  return program;
}
