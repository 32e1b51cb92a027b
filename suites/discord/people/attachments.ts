// Images, files and voice notes, as they reach the agent.
import type { Upload } from '../../../discord.ts';
import { show } from '../../../experimental/layer.ts';
import { type Finding, marker } from '../../../layer.ts';
import { defineTopic } from '../layer.ts';
import { dialogues } from './dialogue.ts';
import type { Exchange } from './exchange.ts';
import { peopleGateway, speechOf } from './gateways.ts';
import { GIF, measure, type Picture, png } from './pictures.ts';

/** Scaling rounds each side to a whole pixel. */
const SHAPE_TOLERANCE = 0.05;
const SMALL: Upload = { name: 'small.png', content: png(48, 32) };

function shapeOf({ width, height }: Picture): number {
  return width / height;
}

/** The prompt should have these pictures, in this order, and no other. */
function wrongImages(exchange: Exchange, files: readonly Upload[]): Finding[] {
  if (!exchange.prompt) return [];
  const blocks = exchange.prompt.blocks.filter((block) => block.type === 'image');
  if (blocks.length !== files.length) {
    return [exchange.finding(`reached the agent with ${blocks.length} images instead of ${files.length}.`)];
  }
  return blocks.flatMap(({ data, mimeType }, at) => {
    const { name, content } = files[at] as Upload;
    const sent = measure(Buffer.from(content)) as Picture;
    const got = measure(Buffer.from(String(data), 'base64'));
    if (!got) return exchange.finding(`gave the agent bytes for ${name} that are no whole image.`);
    if (got.type !== mimeType)
      return exchange.finding(`gave the agent ${name} as ${got.type}, labelled ${show(mimeType)}.`);
    if (Math.abs(shapeOf(got) / shapeOf(sent) - 1) <= SHAPE_TOLERANCE) return [];
    return exchange.finding(
      `gave the agent ${got.width}×${got.height} pixels for ${name}, of ${sent.width}×${sent.height}.`,
    );
  });
}

/** All the text and the links in its prompt. */
function toldOf({ prompt }: Exchange): string {
  const parts = (prompt?.blocks ?? []).map((block) => {
    if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : '';
    return block.type === 'text' ? block.text : block.type === 'resource_link' ? block.uri : '';
  });
  return parts.join('\n');
}

function missing(exchange: Exchange, text: string, what: string): Finding[] {
  return exchange.prompt && !toldOf(exchange).includes(text)
    ? [exchange.finding(`reached the agent without ${what}.`)]
    : [];
}

export const attachments = defineTopic(
  dialogues({
    'attachment.image': {
      on: peopleGateway,
      needs: ['images'],
      passes: 'Each image reached the agent whole, in its shape and in order, labelled with its real format.',
      advice: 'Download each image by its whole link, and label the block with the format of the bytes in it.',
      async run(dialogue) {
        const { person } = dialogue;
        const files = [SMALL, { name: 'wide.png', content: png(1600, 80) }, { name: 'dot.gif', content: GIF }];
        const several = await dialogue.answered('A mention with three images', (text) =>
          person.mention(text, { files }),
        );
        dialogue.expect(() => wrongImages(several, files));
        if (!several.isAnswered) return;
        const alone = await dialogue.answered(
          'An image with no text, in a thread,',
          () => person.reply(several.place, '', { files: [SMALL] }),
          { isNextPrompt: true },
        );
        dialogue.expect(() => wrongImages(alone, [SMALL]));
      },
    },

    'attachment.text': {
      on: peopleGateway,
      needs: ['textFiles'],
      passes: 'Both text files reached the agent, with their names and their exact contents.',
      advice: 'Download each text file, and read it as UTF-8.',
      async run(dialogue) {
        const files = [
          { name: 'notes.md', content: `# Größe 大小 🦜\n\n\`\`\`sh\necho "${marker('file')}"\n\`\`\`\n\tThe end.` },
          // Discord turns a long pasted text into a file of this name.
          { name: 'message.txt', content: `${'A line of a log.\n'.repeat(300)}${marker('file')}` },
        ];
        const exchange = await dialogue.answered('A mention with two files', (text) =>
          dialogue.person.mention(text, { files }),
        );
        dialogue.expect(() =>
          files.flatMap(({ name, content }) => [
            ...missing(exchange, content, `the exact contents of ${name}`),
            ...missing(exchange, name, `the name ${name}`),
          ]),
        );
      },
    },

    'attachment.alone': {
      on: peopleGateway,
      needs: ['textFiles'],
      passes: 'A mention with a file and no text got a thread and an answer.',
      advice: 'Give a thread a name also when the message has no text. Discord refuses an empty one.',
      async run(dialogue) {
        dialogue.gateway.provoke('mentions the bot with a file and no text');
        await dialogue.answered('A mention with a file and no text', (content) =>
          dialogue.person.mention('', { files: [{ name: 'message.txt', content }] }),
        );
      },
    },

    'attachment.voice': {
      on: peopleGateway,
      needs: ['speechToText'],
      passes: "A voice note's bytes went to the speech service, and its transcript to the thread's session.",
      advice: 'Send the audio on unchanged, and prompt the agent with the transcript though the message has no text.',
      async run(dialogue) {
        const speech = speechOf(dialogue.gateway);
        const opened = await dialogue.open();
        const note = dialogue.send('A voice note', (text) =>
          dialogue.person.voiceNote(opened.place, speech.record(text)),
        );
        const refusal = (): string | undefined => speech.refusals[0];
        await dialogue.until(() => note.isAnswered || refusal());
        dialogue.expect(() => [
          ...(refusal() ? [note.finding(`was refused by the speech service: ${refusal()}`)] : []),
          ...(note.prompt && note.prompt.session !== opened.prompt?.session
            ? [note.finding('went to another session.')]
            : []),
        ]);
      },
    },

    'attachment.video': {
      on: peopleGateway,
      needs: ['videoLinks'],
      passes: 'The agent got the whole link of a video.',
      advice: "Give the agent the attachment's link with its query, which holds the signature.",
      async run(dialogue) {
        const files = [{ name: 'demo.mp4', content: Buffer.from('\0\0\0\x18ftypmp42\0\0\0\0mp42isom', 'latin1') }];
        const exchange = await dialogue.answered('A mention with a video', (text) =>
          dialogue.person.mention(text, { files }),
        );
        const link = exchange.posted.attachments[0]?.url.replace(/&$/, '') ?? '';
        dialogue.expect(() => [...missing(exchange, link, "the video's signed link"), ...wrongImages(exchange, [])]);
      },
    },

    'attachment.unreadable': {
      on: peopleGateway,
      needs: ['imageWarnings'],
      passes: 'The thread named the images that could not be read, and the agent got the text and the good image.',
      advice:
        "Check the download's status and decode its bytes. A model refuses every later turn of a session with a broken image.",
      async run(dialogue) {
        const { person, fake, gateway } = dialogue;
        const broken = [
          { name: 'expired.png', content: png(32, 48) },
          { name: 'page.png', content: '<!doctype html><title>Sign in to see this picture</title>' },
          { name: 'cut.png', content: png(32, 64).subarray(0, 45) },
          { name: 'cut.gif', content: GIF.subarray(0, 20) },
        ];
        const archive = { name: 'source.zip', content: Buffer.from('504b0506'.padEnd(44, '0'), 'hex') };
        gateway.provoke('attaches images that cannot be read');
        const exchange = await dialogue.answered('A mention with one good image among broken ones', (text) => {
          const posted = person.mention(text, { files: [...broken, archive, SMALL] });
          for (const attachment of posted.attachments.slice(0, 1)) fake.expire(attachment);
          return posted;
        });
        dialogue.expect(() => {
          const shown = exchange.replies.map(({ content }) => content).join('\n');
          const unnamed = broken.map(({ name }) => name).filter((name) => exchange.isAnswered && !shown.includes(name));
          const silence = unnamed.length > 0 ? [exchange.finding(`got no word about ${unnamed.join(', ')}.`)] : [];
          return [...wrongImages(exchange, [SMALL]), ...silence];
        });
      },
    },
  }),
);
