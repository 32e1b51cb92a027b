// The rules on how a gateway starts, shows, ends and resumes its agents. Most need the scripted agent.
import type { Ground } from '../../index.ts';
import { breaks, jsonRpcMust, must, openabGuide, practice } from '../sources.ts';

export const rules = {
  'start.stock-command': "With a config that names no agent, the gateway starts the image's own agent command.",
  'start.args-only': "With a config that sets only the agent's arguments, the gateway still starts the agent.",
  'start.command-only': "A program that the config names gets none of the arguments of the image's command.",
  'start.environment':
    "The agent starts in the configured folder, with the gateway's home and the configured variables.",
  'restart.settings':
    'After each kind of restart, the model request and a tool still show the configured model and mode.',

  'reply.exact': "The reply is the agent's message text, once and unchanged, however that was cut into chunks.",
  'reply.streams': 'The newest text shows while the turn is running, also once it no longer fits in one message.',
  'reply.code-fences': 'Each message of a long code block is a whole code block.',
  'reply.tables': 'A Markdown table arrives as a code block with every cell, in aligned columns.',
  'reply.status': "The user's message has a reaction during the turn, and afterwards only the one for done.",
  'reply.edit-refused': 'An answer still arrives, once, when Discord will not edit the message that was to hold it.',
  'tools.shown': 'Each tool call is one line, with its latest title and its true state, during the turn and after it.',
  'tools.many': 'Many tool calls are summed up during the turn, and equal ones in a row are one line with their count.',
  'tools.hidden': 'With tool display turned off, no title of a tool call ever shows.',

  'models.many': 'Of 30 models with long names and descriptions, any can be picked.',
  'models.grouped': 'A model that the agent lists in a group can be picked.',
  'models.legacy': 'A model of an agent that lists `models` instead of config options can be picked.',
  'models.updated': 'The menu follows what the agent offers after an update, and after a load.',
  'models.mid-turn': '`/models` is answered while a turn is running.',
  'modes.pick': "A choice in the gateway's other menu reaches the agent.",

  'agent.permission': 'A permission request is answered with an option that allows, wherever that is in the list.',
  'agent.string-ids': 'A request whose id is a string is answered, with that id.',
  'agent.unknown-request': 'A request for a method that the gateway lacks is answered with an error.',
  'agent.noise': 'Lines that are not JSON, unknown updates and much output on stderr do not cost the answer.',
  'agent.stderr': "What the agent prints on stderr is in the gateway's log.",

  'failure.error': "A prompt's error shows with its message, also after some text, and the thread works afterwards.",
  'failure.error-data': "A reason that is only in the error's `data` shows, and the thread works afterwards.",
  'failure.empty': 'A turn with no text shows a notice, which is an error if the model wrote no token.',
  'failure.stop-reason': 'An answer that ended at a token limit or a refusal does not look complete.',
  'failure.exit': 'When the agent exits in a turn, the thread shows an error, and works afterwards.',
  'failure.start': 'When the agent dies at its start or refuses a session, the thread says so, and works afterwards.',
  'timeout.prompt':
    'A prompt that times out is cancelled, the thread shows an error, and the next one reaches the agent.',
  'timeout.late-answer': 'The late response to an abandoned prompt does not end the next turn.',

  'resume.after-exit': 'After the agent has exited between turns, the thread gets the same session.',
  'resume.replay-hidden': 'The history that a load replays is not posted again.',
  'resume.stalled-load': 'A load that times out shows an error, and the next message gets the same session.',
  'resume.refused-load': 'When the agent refuses a load, the thread is told, and works afterwards.',
  'resume.not-offered': 'An agent that does not advertise `loadSession` gets no `session/load`, and the thread works.',
  'resume.settings': 'The configured model and mode hold after an exit, an eviction and each kind of restart.',

  'pool.independent': "A thread is answered while another's agent is starting, and a third's is busy.",
  'pool.evicts': 'A full pool ends the agent that has been idle longest, and that thread later gets its session back.',
  'pool.full': 'When every agent is busy, a new thread waits or is told, and no running turn is harmed.',
  'pool.idle': 'An idle agent is ended and a busy one is not, and the idle thread later gets its session back.',
  'process.none-left': 'No agent or child of one is left by a failure, a timeout, a full pool, an eviction or a stop.',

  'mid-turn.queued': 'Messages that come during a turn each reach the agent once, in order, and are answered.',
  'mid-turn.starting': "A message that comes while the thread's agent is starting goes to the same session.",
  'mid-turn.batched': 'With batching on, the messages that came during a turn go to the agent as one prompt.',
  'mid-turn.cancel-all': 'The command that cancels everything ends the turn and drops the waiting messages.',

  'directive.workspace': 'A first message can choose a folder in the home and no other, which also holds after a load.',
  'directive.title': 'A first message can name its thread.',
  'directive.reply-to': 'The agent can make its answer a reply to a message, and a wrong id does not cost the answer.',
  'cron.fires': 'A job runs on its day and hour in its time zone, and its answer is posted. No other job runs.',

  'log.no-crash': "While the scripted agent misbehaves, the gateway's log shows no crash, and never the bot token.",
};

const GUIDES_CONFIG = openabGuide('Layer 5, Local Docker Example');
const ERRORS = openabGuide('Layer 5, Pass Criteria');
const FORGETS = practice('The thread loses its conversation, though the agent still has it.');
const NO_CHOICE = practice('The user cannot pick what the agent offers.');
const OTHER_SETTINGS = practice('The thread goes on with another model, or other rights, than the operator chose.');

export const grounds = {
  'start.stock-command': GUIDES_CONFIG,
  'start.args-only': practice('An operator who adds a flag in the documented way gets a bot that never answers.'),
  'start.command-only': practice("The operator's program is started with flags that were meant for another."),
  'start.environment': practice('The agent works in the wrong folder, or cannot find its login.'),
  'restart.settings': OTHER_SETTINGS,
  'reply.exact': practice('The user reads something other than what the agent said.'),
  'reply.streams': practice('For the minutes that a turn can take, the bot looks dead.'),
  'reply.code-fences': breaks('Discord', 'It renders each message alone, so the rest of the code is read as Markdown.'),
  'reply.tables': breaks('Discord', 'It renders no table, and only a code block keeps columns aligned.'),
  'reply.status': practice('The user cannot tell whether the bot is still at work.'),
  'reply.edit-refused': practice('The turn is paid for, and the user is left with a placeholder.'),
  'tools.many': practice('The list of tools pushes the answer out of sight.'),
  'tools.shown': practice('The user gets a false or garbled account of what the agent ran.'),
  'tools.hidden': practice('Commands and paths show in a channel where the operator has hidden them.'),
  'models.many': breaks('Discord', 'It refuses a menu of over 25 options, or with a text of over 100 characters.'),
  'models.grouped': NO_CHOICE,
  'models.legacy': NO_CHOICE,
  'models.updated': NO_CHOICE,
  'models.mid-turn': breaks('Discord', 'After 3 s it tells the user that the application did not respond.'),
  'modes.pick': NO_CHOICE,
  'agent.permission': practice('The tool is refused, though the gateway means to allow it.'),
  'agent.string-ids': jsonRpcMust('5 Response object'),
  'agent.unknown-request': jsonRpcMust('5 Response object'),
  'agent.noise': practice('Real agents print such things, and the user loses the answer.'),
  'agent.stderr': practice('The operator has no way to learn why the agent failed.'),
  'failure.error': ERRORS,
  'failure.error-data': ERRORS,
  'failure.empty': ERRORS,
  'failure.stop-reason': practice('The user takes half an answer for the whole.'),
  'failure.exit': ERRORS,
  'failure.start': ERRORS,
  'timeout.prompt': practice('The thread hangs, or the agent works on at something that nobody will read.'),
  'timeout.late-answer': practice('Each later message in the thread gets an empty answer, or the one before it.'),
  'resume.after-exit': FORGETS,
  'resume.replay-hidden': practice('The thread gets its old answers again, in front of the new one.'),
  'resume.stalled-load': FORGETS,
  'resume.refused-load': practice('The thread is stuck for good, or the user does not know that the agent forgot it.'),
  'resume.not-offered': must('Session Setup, Checking Support'),
  'resume.settings': OTHER_SETTINGS,
  'pool.independent': practice('One slow agent stops the bot for everybody.'),
  'pool.evicts': practice('New threads are turned away, or an old one loses its conversation.'),
  'pool.full': practice("A message vanishes, or one user's message ends another's turn."),
  'pool.idle': practice('Idle agents use up the memory, or a long turn is cut off.'),
  'process.none-left': practice('Processes pile up until the container runs out of memory.'),
  'mid-turn.queued': practice('A correction that the user sends while the agent works is lost.'),
  'mid-turn.starting': practice('The thread gets two agents, and each knows half of the conversation.'),
  'mid-turn.batched': practice('The agent acts on a message that the next one has already taken back.'),
  'mid-turn.cancel-all': practice('The agent goes on with work that the user has called off.'),
  'directive.workspace': practice('The agent works in the wrong project, or outside the folder that it was given.'),
  'directive.title': practice('The thread cannot be found by the name that its user gave it.'),
  'directive.reply-to': practice('Readers cannot tell which message is answered, or see the directive as text.'),
  'cron.fires': practice('Scheduled work is not done, or is done on the wrong day.'),
  'log.no-crash': openabGuide('Layer 5, Pass Criteria', 'Under Prerequisites, it keeps tokens out of logs.'),
} satisfies Record<keyof typeof rules, Ground>;
