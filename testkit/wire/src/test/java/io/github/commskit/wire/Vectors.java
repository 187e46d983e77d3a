package io.github.commskit.wire;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;

/** Bytes captured from real libraries. */
public final class Vectors {
  private Vectors() {}

  public static JsonObject load(String name) throws IOException {
    try (InputStream in = Vectors.class.getResourceAsStream("/vectors/" + name + ".json")) {
      return JsonParser.parseString(new String(in.readAllBytes(), StandardCharsets.UTF_8))
          .getAsJsonObject();
    }
  }

  public static List<JsonObject> objects(JsonObject parent, String key) {
    return parent.getAsJsonArray(key).asList().stream().map(JsonElement::getAsJsonObject).toList();
  }

  public static byte[] bytes(JsonObject parent, String key) {
    return HexFormat.of().parseHex(parent.get(key).getAsString());
  }

  public static InetSocketAddress loopback(JsonObject parent, String portKey) {
    return new InetSocketAddress("127.0.0.1", parent.get(portKey).getAsInt());
  }
}
