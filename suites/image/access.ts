import { fail, fromFindings, notVerified, observed, pass } from '../../layer.ts';
import { contents } from './contents.ts';
import { defineTopic } from './layer.ts';
import { metadata } from './metadata.ts';

export const access = defineTopic({
  scenarios: [],
  checks: {
    'image.non-root': async ({ observation }) => {
      const { output, entry } = await observation(contents, 'user');
      const [user, uid] = /uid=(\d+)\S*/.exec(output) ?? [];
      if (!user) return notVerified('`id` did not name the user.', 'Install coreutils or busybox in the image.', entry);
      if (uid !== '0') return pass(`It runs as ${user}.`, entry);
      return fail('The image runs as root.', 'End the Dockerfile with USER and an unprivileged user.', entry);
    },

    'image.writable': async ({ observation }) => {
      const [home, ...folders] = await observation(contents, 'writes');
      if (!home) {
        const advice = 'Make a home folder for the user, and set HOME to it.';
        return fail(
          "The image's user has no home: HOME is / or does not exist.",
          advice,
          (await observation(contents, 'user')).entry,
        );
      }
      const all = [home, ...folders];
      const refused = all.filter(({ ran }) => ran.code !== 0);
      if (refused.length === 0) {
        const proof = folders.map(({ ran }) => ran.entry);
        return pass(`It wrote in ${all.map(({ folder }) => folder).join(' and ')}.`, home.ran.entry, ...proof);
      }
      const findings = refused.map(({ folder, ran }) => {
        const [, mode, owner, path] = /^(\S+)\s+\d+\s+(\S+)\s[^/]*(\/.*)/.exec(ran.stdout) ?? [];
        const why = path ? `: ${path === folder ? 'it' : path} belongs to ${owner} (${mode})` : '';
        return { text: `The image's user cannot write in ${folder}${why}.`, proof: [ran.entry] };
      });
      return fromFindings(
        findings,
        'Give the folder to that user in the Dockerfile, with chown. A mounted volume would only hide this.',
      );
    },

    'image.no-credentials': async ({ observation }) => {
      const { found, steps } = await observation(metadata, 'credentials');
      const { env, labels } = (await observation(metadata, 'image')).config;
      const proof = observed(
        'searched',
        `${Object.keys(env).length} variables, ${Object.keys(labels).length} labels and ${steps} build steps`,
      );
      if (found.length === 0) return pass('Nothing in them is named or shaped like a credential.', proof);
      return fromFindings(
        found.map(({ where, doubtful }) => ({
          text: `${where} ${doubtful ? 'may hold' : 'holds'} a credential. Its value is not shown.`,
          proof: [proof],
          minor: doubtful,
        })),
        'Revoke it: whoever can pull the image can read it. Pass it at run time, or as a build secret. `docker history --no-trunc` lists the steps, newest first.',
      );
    },
  },
});
