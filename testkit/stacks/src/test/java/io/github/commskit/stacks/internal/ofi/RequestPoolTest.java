package io.github.commskit.stacks.internal.ofi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.ofi.RequestPool.Request;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class RequestPoolTest {
  @Test
  void takesBackAnAbandonedRequestOnlyOnceItHasCompleted() throws IOException {
    try (RequestPool pool = new RequestPool()) {
      Request abandoned = pool.take(new NativeBuffer(8));
      for (int i = 1; i < RequestPool.CAPACITY; i++) {
        pool.take(new NativeBuffer(8));
      }
      abandoned.inFlight = true;
      abandoned.release();

      assertThatIOException()
          .isThrownBy(() -> pool.take(new NativeBuffer(8)))
          .withMessage("all 256 requests are in use");
      assertThat(abandoned.buffer.address()).isNotZero();

      pool.complete(abandoned.context(), 0, 0);

      assertThat(abandoned.buffer.address()).isZero();
      assertThat(pool.take(new NativeBuffer(8)).context()).isEqualTo(abandoned.context());
    }
  }
}
