package io.github.commskit.it;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A defect of {@link RasRank}: a RAS client port that relays to the real one, and never closes the
 * socket of a client that speaks another protocol. An interceptor does not see such clients.
 */
final class LeakyClientPort {
  private static final String FIRST_WORD = "CLIENT";
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener;
  private final int realPort;
  private final List<Socket> kept = new CopyOnWriteArrayList<>();

  private LeakyClientPort(int port) throws IOException {
    listener = new ServerSocket(port, 0, LOOPBACK);
    // Bound and not listening, it keeps the port from other ranks and lets the real one have it.
    Socket reservation = new Socket();
    reservation.setReuseAddress(true);
    reservation.bind(new InetSocketAddress(LOOPBACK, 0));
    kept.add(reservation);
    realPort = reservation.getLocalPort();
  }

  /** Listens at the address, and gives the one at which the real client port must listen. */
  static String open(String address) throws IOException {
    LeakyClientPort port = new LeakyClientPort(Integer.parseInt(address.replaceFirst(".*:", "")));
    inBackground(port::acceptAll);
    return LOOPBACK.getHostAddress() + ":" + port.realPort;
  }

  private void acceptAll() throws IOException {
    while (true) {
      Socket client = listener.accept();
      kept.add(client);
      inBackground(() -> serve(client));
    }
  }

  private void serve(Socket client) throws IOException {
    InputStream requests = client.getInputStream();
    byte[] first = requests.readNBytes(FIRST_WORD.length());
    if (new String(first, StandardCharsets.US_ASCII).equals(FIRST_WORD)) {
      kept.remove(client);
      try (client;
          Socket real = new Socket(LOOPBACK, realPort)) {
        real.getOutputStream().write(first);
        inBackground(() -> requests.transferTo(real.getOutputStream()));
        real.getInputStream().transferTo(client.getOutputStream());
      }
    }
  }

  private interface Task {
    void run() throws IOException;
  }

  private static void inBackground(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException e) {
                System.err.println("a RAS client has gone: " + e.getMessage());
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
