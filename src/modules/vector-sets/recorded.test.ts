import { testRecording } from '../../../test/support/recordings.ts';

const COPIES = 'respite can COPY a vector set, which Redis refuses';

testRecording('vectorsets', {
  excused: { 'keys/type-rename-copy/resp2': COPIES, 'keys/type-rename-copy/resp3': COPIES },
});
testRecording('vectorsets.load');
