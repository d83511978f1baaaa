import { testRecording } from '../../../test/support/recordings.ts';

for (const name of ['vectorsets', 'vectorsets.load']) testRecording(name);
