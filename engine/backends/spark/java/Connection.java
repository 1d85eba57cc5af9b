package kindling;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;

/** The driver JVM's one connection to the Node process that started it. */
final class Connection {
  private static final int TOKEN_TIMEOUT_MS = 2000;

  private final DataInputStream in;
  private final DataOutputStream out;

  private Connection(Socket socket) throws IOException {
    socket.setSoTimeout(0);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 1 << 16));
  }

  /** Listens on loopback, announces the port, and stops listening once a client has shown the token. */
  static Connection accept(byte[] token) throws IOException {
    ServerSocket server = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
    System.out.println("kindling-bridge-port " + server.getLocalPort());
    Socket socket = server.accept();
    while (!showsToken(socket, token)) {
      socket.close();
      socket = server.accept();
    }
    server.close();
    return new Connection(socket);
  }

  private static boolean showsToken(Socket socket, byte[] token) {
    try {
      byte[] shown = new byte[token.length];
      socket.setSoTimeout(TOKEN_TIMEOUT_MS);
      new DataInputStream(socket.getInputStream()).readFully(shown);
      return MessageDigest.isEqual(shown, token);
    } catch (IOException silentOrGone) {
      return false;
    }
  }

  Frame receive() throws IOException {
    return Frame.read(in);
  }

  synchronized void send(Frame frame) {
    try {
      frame.write(out);
    } catch (IOException closed) {
      // Node has gone, and the bridge is already on its way out.
    }
  }
}
