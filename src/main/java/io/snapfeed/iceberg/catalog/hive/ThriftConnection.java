package io.snapfeed.iceberg.catalog.hive;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TIOStreamTransport;

/** One socket that speaks Thrift's binary protocol, for one thread at a time. */
final class ThriftConnection implements AutoCloseable {
  private static final long MAX_STRING = 64 << 20;
  private static final long MAX_LIST = 10_000_000;

  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private int sequence;

  /** With TLS, the JVM's trust store must vouch for the server's name. */
  ThriftConnection(URI server, boolean tls, Duration timeout) throws IOException {
    Socket plain = new Socket();
    try {
      plain.connect(
          new InetSocketAddress(server.getHost(), server.getPort()), (int) timeout.toMillis());
      plain.setSoTimeout((int) timeout.toMillis());
      plain.setTcpNoDelay(true);
      this.socket = tls ? secure(plain, server) : plain;
      this.in = new BufferedInputStream(socket.getInputStream());
      this.out = new BufferedOutputStream(socket.getOutputStream());
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  /** In the result, field 0 is the method's value and any other is a declared exception. */
  ThriftStruct call(String method, Map<Integer, Object> arguments) throws TException {
    TProtocol protocol =
        new TBinaryProtocol(
            new TIOStreamTransport(in, out),
            MAX_STRING,
            MAX_LIST,
            /* strictRead= */ true,
            /* strictWrite= */ true);
    protocol.writeMessageBegin(new TMessage(method, TMessageType.CALL, ++sequence));
    new ThriftStruct(arguments).write(protocol);
    protocol.writeMessageEnd();
    protocol.getTransport().flush();
    TMessage reply = protocol.readMessageBegin();
    if (reply.type == TMessageType.EXCEPTION) {
      throw TApplicationException.readFrom(protocol);
    } else if (reply.seqid != sequence) {
      throw new TException("the answer belongs to another request");
    }
    return ThriftStruct.read(protocol);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private static Socket secure(Socket plain, URI server) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            ((SSLSocketFactory) SSLSocketFactory.getDefault())
                .createSocket(plain, server.getHost(), server.getPort(), /* autoClose= */ true);
    var parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }
}
