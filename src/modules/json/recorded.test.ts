import { testRecording } from '../../../test/support/recordings.ts';

for (const name of ['json', 'json-v3.load', 'json-v4.load']) testRecording(name);
